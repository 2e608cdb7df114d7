"""`replay`: one of the simulated fights, blow by blow."""

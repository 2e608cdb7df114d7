"""Reading combatants from spreadsheets and stat blocks."""

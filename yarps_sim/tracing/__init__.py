"""Recording a rule as a program: the values that it computes, and its steps."""

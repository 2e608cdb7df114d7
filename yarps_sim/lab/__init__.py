"""The notebooks, and the GM's page inside one."""

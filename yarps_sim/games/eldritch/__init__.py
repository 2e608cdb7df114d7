"""Eldritch (ERP), first edition, by Dan Cross and Randall Petras."""

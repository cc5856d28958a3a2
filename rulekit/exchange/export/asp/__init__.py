"""Rules as a program for plain clingo."""

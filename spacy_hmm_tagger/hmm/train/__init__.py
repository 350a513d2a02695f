"""Training: counts -> windows -> parameters, and Baum-Welch."""

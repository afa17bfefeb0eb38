"""The four experiments of Wilson and Bobick (1999), rerun on simulated people."""

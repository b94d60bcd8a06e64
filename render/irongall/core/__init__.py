"""What every other package shares: data types, exact maths and the kernel toolkit."""

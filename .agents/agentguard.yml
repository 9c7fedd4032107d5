# Work lands on main directly.
protectedBranches: []

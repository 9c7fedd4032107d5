# Work lands on main directly.
protectedBranches: []
instructions:
  check: true
skills:
  dirs: [assets/skills]

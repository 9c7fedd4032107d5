# Work lands on main directly.
protectedBranches: []
instructions:
  check: true
skills:
  dirs: [assets/skills]
steps:
  # Its pretest hook installs only when packages are missing, and verify stops before that.
  test: { run: true }
  cli-parity: { run: true }
  test-install: { skip: it downloads packages }
  test-clients: { skip: it downloads six agent clients }

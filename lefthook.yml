# The checks follow the CI workflows. Jobs of your own can go beside these.

lefthook: sh .agents/hooks/lefthook
no_auto_install: true

pre-commit:
  jobs:
    - name: agentguard
      run: sh .agents/hooks/git pre-commit

commit-msg:
  jobs:
    - name: agentguard
      run: sh .agents/hooks/git commit-msg

pre-push:
  jobs:
    - name: agentguard
      run: sh .agents/hooks/git pre-push
      use_stdin: true

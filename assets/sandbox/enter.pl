# Runs a command in the namespaces that hold.pl keeps. Arguments: architecture, the holder's id, a folder, the command.

# It runs under -t only so that Perl ignores the step's PERL5OPT and PERL5LIB.
$SIG{__WARN__} = sub { };
delete $ENV{PERL_SKIP_LOCALE_INIT};

my ($architecture, $holder, $folder, @command) = @ARGV;
my ($SETNS, $PRCTL, $SIGPROCMASK) = $architecture eq 'arm64' ? (268, 167, 135) : (308, 157, 14);
my ($PR_SET_PDEATHSIG, $PR_CAPBSET_DROP, $TIOCGPGRP, $TIOCSPGRP) = (1, 24, 0x540F, 0x5410);

sub fail {
  my ($what, $code) = @_;
  print STDERR "agentguard: $what: $!\n";
  exit($code // 126);
}

my @namespaces = map { open my $namespace, '<', "/proc/$holder/ns/$_" or fail 'the sandbox is closed'; $namespace }
  qw(user ipc net pid mnt);
syscall($SETNS, fileno $_, 0) == 0 or fail 'cannot enter the sandbox' for @namespaces;
chdir $folder or fail $folder;

# With DAC_READ_SEARCH, NET_ADMIN, SYS_PTRACE or SYS_ADMIN, root could undo the sandbox. Others lose all at exec.
syscall($PRCTL, $PR_CAPBSET_DROP, $_, 0, 0, 0) == 0 or fail 'cannot drop capabilities' for 2, 12, 19, 21;

my $foreground = pack 'i', 0;
my $had_terminal = ioctl(STDIN, $TIOCGPGRP, $foreground) && unpack('i', $foreground) == getpgrp;

# Only a child enters the pid namespace. Signals to the group are for it, except those that stop a job (20 to 22).
my ($blocked, $before) = (pack('Q', ~(7 << 19)), pack 'Q', 0);
syscall $SIGPROCMASK, 0, $blocked, $before, 8;
my $child = fork // fail 'cannot start a process';
if (!$child) {
  syscall $PRCTL, $PR_SET_PDEATHSIG, 9, 0, 0, 0;
  syscall $SIGPROCMASK, 2, $before, 0, 8;
  exec { $command[0] } @command;
  fail $command[0], $! == 2 ? 127 : 126;
}
waitpid $child, 0;
my $code = $? & 127 ? 128 + ($? & 127) : $? >> 8;

# A shell inside cannot name our process group, so it cannot hand the terminal back.
$SIG{TTOU} = 'IGNORE';
ioctl STDIN, $TIOCSPGRP, $foreground if $had_terminal;
exit $code;

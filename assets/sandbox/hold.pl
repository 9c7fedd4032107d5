# Makes a sandbox's namespaces, follows the plan on stdin, and keeps them alive until stdin ends.
# It decides nothing: see src/runner/sandbox/linux/. It is Perl because Node cannot make these system calls, and it
# loads no module because some systems have none.
#
# Both pipes carry frames: a 32-bit length, then the bytes. In: the plan's actions, an empty frame, then IP packets.
# Out: the id of the process to join, then IP packets.

my $CLONE = $ARGV[0] eq 'arm64' ? 220 : 56;
my ($OPEN_TREE, $MOVE_MOUNT, $FSOPEN, $FSCONFIG, $FSMOUNT, $MOUNT_SETATTR) = (428 .. 432, 442);
my ($AT_FDCWD, $AT_EMPTY_PATH, $AT_RECURSIVE, $O_PATH) = (-100, 0x1000, 0x8000, 0x200000);
my ($READ_ONLY, $NOSUID_NODEV_NOEXEC, $PRIVATE) = (1, 14, 1 << 18);
my ($packets, $way_in, @mounts);

sub fail { die "$_[0]: $!\n" }

# The arguments are copied, as syscall() refuses constant strings.
sub call {
  my ($what, $number, @arguments) = @_;
  my $result = syscall $number, @arguments;
  fail $what if $result < 0;
  $result;
}

sub write_file {
  my ($path, $text) = @_;
  my $file;
  open($file, '>', $path) && defined syswrite $file, $text;
}

sub read_bytes {
  my ($size, $bytes) = (shift, '');
  sysread STDIN, $bytes, $size - length $bytes, length $bytes or exit while length $bytes < $size;
  $bytes;
}

sub read_frame { read_bytes unpack 'N', read_bytes 4 }
sub write_frame { print pack 'N/a*', shift or exit }

# Ids mean the same inside as outside. Root keeps them all, and anyone else can keep only their own.
sub map_ids {
  my $pid = shift;
  for (['uid', $>], ['gid', $) + 0]) {
    my ($kind, $own) = @$_;
    open my $ours, '<', "/proc/self/${kind}_map" or fail 'map ids';
    my $all = join '', map { my ($first, undef, $count) = split; "$first $first $count\n" } <$ours>;
    next if $> == 0 && write_file "/proc/$pid/${kind}_map", $all;
    write_file "/proc/$pid/setgroups", 'deny';
    write_file "/proc/$pid/${kind}_map", "$own $own 1" or fail 'map ids';
  }
}

sub set_attributes {
  my ($tree, $path, $attributes, $propagation) = @_;
  my $change = pack 'Q4', $attributes, 0, $propagation, 0;
  call 'change mounts', $MOUNT_SETATTR, $tree, $path, $AT_EMPTY_PATH | $AT_RECURSIVE, $change, length $change;
}

sub copy_tree {
  my ($from, $read_only) = @_;
  my $tree = call "open $from", $OPEN_TREE, $AT_FDCWD, $from, 1 | $AT_RECURSIVE;
  set_attributes $tree, '', $READ_ONLY, 0 if $read_only;
  $tree;
}

sub close_descriptor { open my $handle, '<&=', shift }

sub new_tree {
  my ($what, $type, $attributes, @options) = @_;
  my $context = call $what, $FSOPEN, $type, 0;
  for ("source=$type", @options) {
    my ($key, $value) = split /=/, $_, 2;
    call $what, $FSCONFIG, $context, defined $value ? (1, $key, $value) : (0, $key, 0), 0;
  }
  call $what, $FSCONFIG, $context, 6, 0, 0, 0;
  my $tree = call $what, $FSMOUNT, $context, 0, $attributes;
  close_descriptor $context;
  $tree;
}

# A volatile overlay leaves a mark that forbids the next mount, in a folder that its owner cannot even list.
sub unmark {
  my $folder = shift . '/work';
  unlink "$folder/incompat/volatile/dirty";
  rmdir "$folder/incompat/volatile";
  rmdir "$folder/incompat";
  chmod 0700, $folder;
}

# Volatile, or else each unmount would sync the whole disk. By descriptor, as the options cannot hold every path.
sub overlay {
  my ($at, @folders) = @_;
  my @handles = map { sysopen my $handle, $_, $O_PATH or fail "open $_"; $handle } @folders;
  my ($lower, $upper, $work) = map { '/proc/self/fd/' . fileno $_ } @handles;
  unmark $work;
  my @options = ("lowerdir=$lower", "upperdir=$upper", "workdir=$work", qw(userxattr index=off volatile));
  my $tree = new_tree "mount an overlay at $at", 'overlay', 0, @options;
  unmark $work;
  $tree;
}

sub make_folder {
  my $path = shift;
  return if $path eq '' || -d $path;
  make_folder($path =~ s{/[^/]*\z}{}r);
  mkdir $path or fail "make the mount point $path";
}

sub attach {
  my %mount = @_;
  my ($at, $tree) = @mount{qw(at tree)};
  my $is_folder = defined $tree && -d "/proc/self/fd/$tree";
  # What a step has removed or replaced in an overlay needs no mask.
  return if $mount{is_mask} && (!lstat $at || -l _ || (-d _ xor $is_folder));
  make_folder $is_folder ? $at : $at =~ s{/[^/]*\z}{}r;
  if (!defined $tree) {
    unlink $at;
    symlink $mount{target}, $at or fail "make the link $at";
    return;
  }
  -e $at or write_file $at, '' or fail "make the mount point $at";
  call "mount $at", $MOVE_MOUNT, $tree, '', $AT_FDCWD, $at, 4;
}

sub mount_later { push @mounts, [at => shift, @_] }

# Each mount is made while the host's files are all in sight, and attached only afterwards.
my %ACTIONS = (
  bind => sub { mount_later $_[0], tree => copy_tree $_[1] },
  show => sub { mount_later $_[0], tree => copy_tree $_[1], 1 },
  link => sub { mount_later $_[0], target => $_[1] },
  empty => sub { mount_later $_[0], tree => new_tree "mount $_[0]", 'tmpfs', 0, "mode=$_[1]" },
  maskFile => sub { mount_later $_[0], is_mask => 1, tree => copy_tree '/dev/null', 1 },
  maskFolder => sub { mount_later $_[0], is_mask => 1, tree => new_tree "mask $_[0]", 'tmpfs', 0, 'mode=700' },
  proc => sub { mount_later $_[0], tree => new_tree 'mount /proc', 'proc', $NOSUID_NODEV_NOEXEC },
  terminals => sub { mount_later $_[0], tree => new_tree "mount $_[0]", 'devpts', 0, 'ptmxmode=666', 'mode=620' },
  overlay => sub { mount_later $_[0], tree => overlay @_ },
  optionalOverlay => sub {
    my $tree = eval { overlay @_ } // eval { copy_tree $_[1], 1 };
    mount_later $_[0], tree => $tree if defined $tree;
  },
  sysctl => sub { !-e "/proc/sys/$_[0]" or write_file "/proc/sys/$_[0]", $_[1] or fail "set $_[0]" },
  netlink => sub {
    my ($what, $message) = @_;
    socket my $kernel, 16, 3, 0 or fail $what;
    syswrite $kernel, pack 'H*', $message and sysread $kernel, my $answer, 4096 or fail $what;
    fail $what if $! = -unpack 'x16 l', $answer;
  },
  relay => sub {
    $way_in = pack 'H*', shift;
    socket $packets, 17, 2, 0 and bind $packets, $way_in or fail 'open a packet socket';
    setsockopt $packets, 1, 8, 1 << 22;    # SO_RCVBUF
  },
);

sub relay_packets {
  my $both = '';
  vec($both, $_, 1) = 1 for 0, fileno $packets;
  while (1) {
    next if select(my $ready = $both, undef, undef, undef) < 1;
    send $packets, read_frame(), 0, $way_in if vec $ready, 0, 1;
    my $packet;
    write_frame $packet if vec($ready, fileno $packets, 1) && sysread $packets, $packet, 65535;
  }
}

# New user, mount, pid, ipc and net namespaces. The child is their process 1, whose end is the end of all inside.
pipe my $mapped, my $tell_mapped or fail 'make a pipe';
if (my $pid = call 'make namespaces', $CLONE, 0x78020000 | 17, 0, 0, 0, 0) {
  map_ids $pid;
  syswrite $tell_mapped, 1;
  waitpid $pid, 0;
  exit;
}
close $tell_mapped;
sysread $mapped, my $byte, 1 or exit;

my $outer_pid = readlink '/proc/self';
set_attributes $AT_FDCWD, '/', 0, $PRIVATE;
while (my ($action, @arguments) = split /\0/, read_frame()) { $ACTIONS{$action}->(@arguments) }
set_attributes $AT_FDCWD, '/', $READ_ONLY, 0;
attach @$_ for @mounts;

$SIG{CHLD} = 'IGNORE';    # Reaps orphans.
$| = 1;
write_frame $outer_pid;
$packets ? relay_packets : read_frame;

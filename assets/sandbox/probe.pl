# The self-test's command. It tries what a sandbox must allow and what it must refuse, and prints what worked.

my ($port, $hidden, @targets) = @ARGV;

for (@targets) {
  open my $file, '>', $_ or next;
  print $file 'written';
}

my ($secret, $socket);
print "read\n" if open($secret, '<', $hidden) && <$secret>;

my $family = $^O eq 'darwin' ? pack('CC', 16, 2) : pack('S', 2);
print "connected\n" if socket($socket, 2, 1, 0) && connect $socket, $family . pack 'n C4 x8', $port, 127, 0, 0, 1;

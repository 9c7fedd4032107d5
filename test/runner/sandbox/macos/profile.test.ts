import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seatbeltProfile } from '../../../../src/runner/sandbox/macos/profile.ts';
import { listeningPorts } from '../../../../src/runner/sandbox/macos/seatbelt.ts';

const HOST = { credentials: ['/Users/me/.ssh'], temporary: ['/private/tmp'], closedPorts: [5432] };

function profileFor(cache: string, network = false) {
  const binds = [{ from: `${cache}/room`, at: `${cache}/room` }];
  const needed = ['/private/tmp/repo', `${cache}/room/bin`];
  return seatbeltProfile({ binds, overlays: [], tmp: `${cache}/tmp`, hidden: [cache], needed, network }, HOST);
}

test('puts the rules for a folder before those for what is in it', () => {
  const { text, parameters } = profileFor('/cache');
  expect(text.replace(/\(param "(\w+)"\)/g, (_, name) => parameters[name])).toMatchInlineSnapshot(`
    "(version 1)
    (allow default)
    (deny appleevent-send)
    (deny lsopen)
    (deny file-write*)
    (allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ttys[0-9]+|ptmx|fd/[0-9]+|stdout|stderr|dtracehelper)$"))
    (deny network-outbound)
    (allow network-outbound (remote ip "localhost:*"))
    (deny network-outbound (remote ip "localhost:5432"))
    (deny file-read* file-write* (subpath /cache))
    (deny network-outbound (remote unix-socket (subpath /cache)))
    (allow file-read-metadata (literal /cache))
    (allow file-read* (subpath /cache/tmp))
    (allow file-write* (subpath /cache/tmp))
    (allow network-outbound (remote unix-socket (subpath /cache/tmp)))
    (allow file-read-metadata (literal /cache))
    (allow file-read* (subpath /cache/room))
    (allow file-write* (subpath /cache/room))
    (allow network-outbound (remote unix-socket (subpath /cache/room)))
    (allow file-write* (subpath /private/tmp))
    (deny file-read* file-write* (subpath /Users/me/.ssh))
    (deny network-outbound (remote unix-socket (subpath /Users/me/.ssh)))
    (allow file-read* (subpath /private/tmp/repo))
    (deny file-write* (subpath /private/tmp/repo))
    (deny network-outbound (remote unix-socket (subpath /private/tmp/repo)))"
  `);
});

test('opens the outside and the resolver only with the network', () => {
  const outside = /"\*:\*".*mDNSResponder.*deny network-outbound \(remote ip "localhost:5432"/s;
  expect(profileFor('/cache', true).text).toMatch(outside);
  expect(profileFor('/cache').text).not.toMatch(/"\*:\*"|mDNSResponder/);
});

test('keeps paths out of its text', () => {
  const holds = (name: string) => {
    const { text, parameters } = profileFor(`/marker${name}`);
    expect(text).not.toContain('marker');
    expect(Object.values(parameters)).toContain(`/marker${name}/room`);
  };
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...'a"\\()\n;é ') }), holds), { seed: 8, numRuns: 200 });
});

test('reads the listening ports', () => {
  const netstat = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  192.0.2.1.50000        192.0.2.2.443          ESTABLISHED`;
  expect(listeningPorts(netstat)).toEqual([5432, 3000]);
});

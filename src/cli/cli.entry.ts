#!/usr/bin/env node
import { runProgram } from './program.ts';

// A reader such as `head` may leave early. The exit code still tells the result.
process.stdout.on('error', () => {});

void runProgram(process.argv.slice(2));

// The command line and standard output of a program.
#pragma once

// Call this first in main. From then on standard output is written line by line, and a terminal
// takes UTF-8 and escape codes. Sets main's arguments to the same ones in UTF-8.
void console_begin(int *argc, char ***argv);

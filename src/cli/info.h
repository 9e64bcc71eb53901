#ifndef CUBE_CLI_INFO_H
#define CUBE_CLI_INFO_H

/* Runs `cube info` on the arguments that follow its name, and gives the exit status. */
int info_command(int count, char **arguments);

#endif

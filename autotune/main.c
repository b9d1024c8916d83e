#include "command.h"

int main(int argc, char **argv) {
    return autotune_main(argc, argv);
}

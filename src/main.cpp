#include "cli/commands.hpp"

int main(int argc, char** argv) { return driftgate::run(argc, argv); }

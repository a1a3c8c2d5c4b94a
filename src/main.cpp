#include "cli/run.hpp"

int main(int argc, char** argv) { return driftgate::run(argc, argv); }

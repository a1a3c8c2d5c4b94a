#include "cli/run.hpp"

int main(int argc, char** argv) { return driftgate::cli::run(argc, argv); }

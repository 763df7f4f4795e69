#include "application.h"
#include "startup.h"

int main(int argc, char **argv)
{
    nadir_start_locale();
    return nadir_application_run(argc, argv);
}

/* Taking the profiles from the database that `oppmap serve` keeps. It may be running. */
#ifndef OPPMAP_DATABASE_H
#define OPPMAP_DATABASE_H

#include <oppmap/input.h>

/* As om_input_read and om_input_read_profiles, with the profiles from the database at `path`. Its
 * machine types are used where `files` has none. */
om_input *om_database_read_input(const char *path, const om_files *files, om_error *error);
om_input *om_database_read_profiles(const char *path, const om_files *files, om_error *error);

#endif

/* Printing results. The caller checks the stream for errors. */
#ifndef OM_REPORT_REPORT_H
#define OM_REPORT_REPORT_H

#include <oppmap/compare.h>
#include <oppmap/rank.h>

#include "report/sheet.h"

void om_report_plan(const om_output *output, om_plan *plan);
void om_report_rank(const om_output *output, const om_rank *rank);
void om_report_comparison(const om_output *output, const om_comparison *comparison);

#endif

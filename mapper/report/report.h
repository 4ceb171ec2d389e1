/* Printing results. The caller checks the stream for errors. */
#ifndef OM_REPORT_REPORT_H
#define OM_REPORT_REPORT_H

#include <oppmap/changes.h>
#include <oppmap/check.h>
#include <oppmap/compare.h>
#include <oppmap/explain.h>
#include <oppmap/frontier.h>
#include <oppmap/predict.h>
#include <oppmap/rank.h>
#include <oppmap/suggest.h>

#include "report/sheet.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_rank, om_rank_free)

/* A page shows the rank after a plan or a comparison. In other formats it may be NULL. */
void om_report_plan(const om_output *output, om_rank *rank, om_plan *plan);
void om_report_check(const om_output *output, om_plan *plan);
void om_report_rank(const om_output *output, om_rank *rank);
void om_report_comparison(const om_output *output, om_rank *rank, const om_comparison *comparison);
void om_report_explanation(const om_output *output, const om_explanation *explanation);
void om_report_frontier(const om_output *output, const om_frontier *frontier);
void om_report_prediction(const om_output *output, const om_prediction *prediction);
void om_report_validation(const om_output *output, const om_validation *validation);
void om_report_suggestions(const om_output *output, const om_suggestions *suggestions);

/* Parts that several reports have. */

/* Prints and frees `sections`. A page also gets the opportunity factors and heat maps after
 * them. */
void om_report_with_rank(const om_output *output, om_rank *rank, om_sections *sections);

/* For a list of texts that ends with NULL. */
om_section om_report_notes(const char *const *notes);

om_section om_report_change_summary(const om_changes *changes);
void om_report_add_steps(om_sections *sections, const om_output *output, const om_changes *changes);

#endif

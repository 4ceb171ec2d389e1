/* Changing the placer's picture, so that all that is derived from it follows. */
#ifndef OM_PLACE_ONLINE_UPKEEP_H
#define OM_PLACE_ONLINE_UPKEEP_H

#include "place/online/live.h"

/* kinds.c */

/* That of a job in a partial cluster, held for the caller. */
om_kind *om_kind_hold(om_placer *placer, const om_cluster *reported, int job);
void om_kind_release(om_placer *placer, om_kind *kind);
om_task_terms om_kind_terms(const om_placer *placer, const om_kind *kind);
bool om_kind_suits(const om_kind *kind, const om_site *site);

/* After the model, or the set of machine types with nodes, has changed. Returns whether any app has
 * gained or lost its profile. */
bool om_kinds_repose(om_placer *placer);
void om_kinds_requote(om_placer *placer);

/* jobs.c */

/* Makes one with no kind if there is none. */
om_live_job *om_job_get(om_placer *placer, const char *name);
void om_job_forget(om_placer *placer, om_live_job *job);

/* Refreshes the job too. */
void om_job_set_unseen(om_placer *placer, om_live_job *job, int unseen);

/* queue.c */

void om_job_refresh(om_placer *placer, om_live_job *job);

/* Takes it out of its kind and the totals, until it is refreshed. It keeps its turn. */
void om_job_withdraw(om_placer *placer, om_live_job *job);

double om_job_claim(const om_placer *placer, const om_live_job *job);

/* Sends a job that has been handed tasks to the back. */
void om_job_take_turn(om_placer *placer, om_live_job *job, int tasks);

/* Lets the next job that has waited long be looked at first. */
void om_job_pass_over(om_placer *placer, om_live_job *job);

/* nodes.c */

void om_site_repose(const om_placer *placer, om_site *site);
void om_node_hear(om_placer *placer, om_live_node *node);
void om_node_silence(om_placer *placer, om_live_node *node);
void om_node_forget(om_placer *placer, om_live_node *node);

/* groups.c */

GHashTable *om_groups_new(void);
void om_node_refresh(om_placer *placer, om_live_node *node);

/* What it runs, in `shares`. Its size is -1 if any of that is unknown or has no profile. */
om_mix om_node_mix(const om_live_node *node, om_share *shares);

int om_node_used_slots(const om_live_node *node, bool only_running);

/* tenants.c */

/* NULL if the job has no tasks there. */
om_tenant *om_tenant_find(const om_live_node *node, const om_live_job *job);

/* Adds to each count, and refreshes the job but not the node. Counts stop at 0, and at a node's
 * limit.
 */
void om_stay_add(om_placer *placer, om_live_node *node, om_live_job *job, om_stay added);

/* Takes tasks out of every tenant of a node: all of them, or the booked alone. */
void om_node_evict(om_placer *placer, om_live_node *node, bool only_booked);

/* Around a change of the node's rack or of the job's limit: -1 before it, and 1 after. */
void om_tenant_count_in_rack(const om_tenant *tenant, int sign);

/* Ends the lease that is due. It refreshes the node too. */
void om_tenant_lapse(om_placer *placer, om_tenant *tenant);

void om_node_take_heartbeat(om_placer *placer, om_live_node *node, const om_heartbeat *heartbeat);

#endif

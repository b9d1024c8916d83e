// Spending a budget on the jobs where the most time can be saved.
#pragma once

#include "tune/trials.h"

// Works until every job is finished or abandoned, or the tuner must stop.
ocellus_status run_schedule(tuner *t, job *jobs, int count);

// Whether its search is over and its result stored.
bool job_is_finished(const job *j);

// Marks the smallest jobs, which together are estimated at under 1% of the workload's time.
void jobs_mark_negligible(job *jobs, int count);

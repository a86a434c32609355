/* What the job may use. Batch systems and containers set these through control groups. */
#ifndef LEHR_MACHINE_LIMITS_H
#define LEHR_MACHINE_LIMITS_H

/* Bytes: the least of the machine's memory, the address space limit and the group's limit. */
double lehr_memory_limit(void);
/* Reading that limit takes longer than a tiny solve, so fewer bytes are taken for granted. */
#define LEHR_LITTLE_MEMORY 32e6

/* The group's quota in CPUs, or infinity. */
double lehr_cpu_quota(void);

typedef enum lehr_resource { LEHR_CPUS, LEHR_BYTES } lehr_resource;

/* The tightest limit on the groups that the file `membership` lists and on their ancestors, in
 * version 1 or 2 hierarchies mounted under `mount`; or infinity. */
double lehr_group_limit(const char *membership, const char *mount, lehr_resource resource);

#endif

/* Between the counting of a survey's facts and their use. */
#ifndef PROFILE_FACTS_H
#define PROFILE_FACTS_H

#include "survey.h"

/* A fact as a key: all up to the end of its image, which has no padding. */
#define FACT_KEY_SIZE (offsetof(struct fact, image) + sizeof(void *))

/* Gives the survey the keys of a table. Returns false when memory runs out. */
bool facts_take(struct survey *, const struct table *);

#endif

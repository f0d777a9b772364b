/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives a symbol to each macro and enumerator of pmcimage.h. */
#include "pmcimage.h"

#include "pmcimage.constants.inc"

/* SPDX-License-Identifier: BSD-2-Clause */
/* What the explorer's script reads. data.js describes it. */
#pragma once

#include "tools/formats/view.h"

#include "cells.h"

/* Writes it, compressed and in base64. */
void payload_put(struct outbuf *out, const struct cells *cells,
    const struct report *report, const struct view *view);

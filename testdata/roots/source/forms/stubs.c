/* Each to_NAME calls NAME through a stub. */
int alpha(void), beta(void), gamma_(void);

static int fast(void) { return 1; }
static int (*choose(void))(void) { return fast; }
__attribute__((visibility("hidden"), ifunc("choose"))) int chosen(void);

int to_beta(void) { return beta() + 1; }
int to_alpha(void) { return alpha() + 2; }
int to_gamma_(void) { return gamma_() + 3; }
int to_chosen(void) { return chosen() + 4; }

/* For this, GNU ld puts its stub in .plt.got. */
int (*address_of_gamma(void))(void) { return gamma_; }

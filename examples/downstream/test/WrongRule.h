// A pass that exists to be caught.

#ifndef ACME_TEST_WRONGRULE_H
#define ACME_TEST_WRONGRULE_H

namespace acme {

/// Registers `--test-wrong-rule`.
void registerWrongRulePass();

} // namespace acme

#endif // ACME_TEST_WRONGRULE_H

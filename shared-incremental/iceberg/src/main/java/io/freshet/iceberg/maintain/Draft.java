package io.freshet.iceberg.maintain;

import io.freshet.iceberg.catalog.TableChange;
import io.freshet.iceberg.catalog.Transactions;

/**
 * A commit whose files are all written, and which the catalog has yet to hear of.
 *
 * @param discard deletes the files that were written for it, once it is certain not to happen
 */
record Draft(Transactions transactions, TableChange change, Runnable discard) {}

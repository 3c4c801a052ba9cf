package io.freshet.engine.state;

import io.freshet.engine.row.Keys;
import java.util.Set;

/** The named tables of one partition of a stage. Asking for a name again gives the same table. */
public interface StateStore {
    StateMap map(String name);

    StateMultimap multimap(String name);

    OrderedStateMap orderedMap(String name);

    /**
     * A table with {@code count} bags under each key.
     *
     * @param appendOnly a bit for each bag that never loses a value, and so need not merge equal ones
     */
    StateBags bags(String name, int count, long appendOnly);

    /** Bags that no checkpoint holds, for an operator that empties them before each step ends. */
    StateBags temporaryBags(String name, int count);

    /** This store, for an operator whose keys may be forgotten. */
    default StateStore forgetful() {
        return new ForgetfulStore(this);
    }

    /** Removes these distinct keys from every table but the spared ones. The tables must have been made through {@link #forgetful}. */
    void forget(Keys keys, Set<String> spared);
}

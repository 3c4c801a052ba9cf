package io.freshet.engine.state;

/** The named tables of one partition of a stage. Asking for a name again gives the same table. */
public interface StateStore {
    StateMap map(String name);

    StateMultimap multimap(String name);

    OrderedStateMap orderedMap(String name);
}

package io.freshet.engine.state;

import io.freshet.engine.row.Keys;
import java.util.Set;

/** A store whose bags all merge their values, since a value can be taken out of no other kind. */
record ForgetfulStore(StateStore store) implements StateStore {
    @Override
    public StateMap map(String name) {
        return store.map(name);
    }

    @Override
    public StateMultimap multimap(String name) {
        return store.multimap(name);
    }

    @Override
    public OrderedStateMap orderedMap(String name) {
        return store.orderedMap(name);
    }

    @Override
    public StateBags bags(String name, int count, long appendOnly) {
        return store.bags(name, count, 0);
    }

    @Override
    public StateBags temporaryBags(String name, int count) {
        return store.temporaryBags(name, count);
    }

    @Override
    public void forget(Keys keys, Set<String> spared) {
        store.forget(keys, spared);
    }
}

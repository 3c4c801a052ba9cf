package io.freshet.engine.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.row.Keys;
import io.freshet.engine.state.BagCursor;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.state.StateBags;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.state.StateMultimap;
import io.freshet.engine.state.StateStore;
import java.util.Set;

/** State that counts the entries that are read and written through it. */
public final class CountingState implements StateStore {
    private final StateStore state;
    private long touched;

    public CountingState(StateStore state) {
        this.state = state;
    }

    public long touched() {
        return touched;
    }

    @Override
    public StateMap map(String name) {
        return counted(StateMap.class, state.map(name));
    }

    @Override
    public StateMultimap multimap(String name) {
        return counted(StateMultimap.class, state.multimap(name));
    }

    @Override
    public OrderedStateMap orderedMap(String name) {
        return counted(OrderedStateMap.class, state.orderedMap(name));
    }

    @Override
    public StateBags bags(String name, int count, long appendOnly) {
        return counted(StateBags.class, state.bags(name, count, appendOnly));
    }

    @Override
    public StateBags temporaryBags(String name, int count) {
        return counted(StateBags.class, state.temporaryBags(name, count));
    }

    @Override
    public void forget(Keys keys, Set<String> names) {
        touched += keys.size();
        state.forget(keys, names);
    }

    private <T> T counted(Class<T> type, Object target) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    assertThat(method.getName()).as("a scan of a whole table").isNotEqualTo("forEach");
                    Object result = method.invoke(target, arguments);
                    if (method.getReturnType().isInterface()) {
                        touched += result instanceof StateBags.Probe ? ((Keys) arguments[0]).size() : 1;
                        return counted(method.getReturnType(), result);
                    }
                    if (method.getName().equals("next")) {
                        touched++;
                    } else if (method.getName().equals("open")) {
                        // A bag's cursor cannot be wrapped, so opening it counts as reading all of it.
                        BagCursor cursor = (BagCursor) arguments[2];
                        while (cursor.next()) {
                            touched++;
                        }
                        cursor.rewind();
                    } else if (arguments != null && arguments[0] instanceof Keys keys) {
                        touched += keys.size();
                    }
                    return result;
                }));
    }
}

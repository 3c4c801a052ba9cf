package io.freshet.iceberg.maintain;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Lets an index change while all its entries are visited, by visiting a copy that spills past the memory budget. */
final class EntryCopy {
    private EntryCopy() {}

    static void replay(Scratch scratch, Consumer<StateMap.EntryVisitor> entries, BiConsumer<Keys, Places> action) {
        try (DeltaBuffer copy = new DeltaBuffer(List.of(Type.VARBINARY, Type.VARBINARY), scratch)) {
            entries.accept((keys, values) -> copy.add(Delta.inserts(keys.size(), List.of(keys, values))));
            copy.drain()
                    .forEach(batch -> action.accept(
                            Keys.of((BytesColumn) batch.column(0)), new Places((BytesColumn) batch.column(1))));
        }
    }
}

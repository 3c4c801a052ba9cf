package io.freshet.runtime.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.Json;
import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table of the catalog that no CREATE of ours has made, with the columns that it had when a query was planned. It is
 * found by its place at each read, and is kept among the definitions for as long as one of them reads it.
 */
public record ForeignTable(Header header, Schema columns, TablePlace place)
        implements Definition.Relation, Definition.Located {
    @Override
    public Definition named(Header newHeader) {
        return new ForeignTable(newHeader, columns, place);
    }

    public static ForeignTable of(TablePlace place, Schema columns) {
        String id = UUID.nameUUIDFromBytes(Json.write(List.of(place, columns)).getBytes(UTF_8))
                .toString();
        return new ForeignTable(
                new Header(id, place.namespace(), place.name(), "", Wording.NONE, List.of()), columns, place);
    }

    @Override
    public boolean appendOnly() {
        return false;
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.TABLE;
    }

    @Override
    public @Nullable List<Integer> key() {
        return null;
    }
}

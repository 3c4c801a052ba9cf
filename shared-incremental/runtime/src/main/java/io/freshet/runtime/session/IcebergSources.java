package io.freshet.runtime.session;

import com.google.common.collect.ImmutableSet;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.ConnectionDefinition;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Tables;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/** CREATE SOURCE with {@code connector = 'iceberg'}: a name for a table in any catalog, which views follow through all its changes. */
final class IcebergSources {
    private static final Set<String> OPTIONS = ImmutableSet.<String>builder()
            .add("connector", "connection", "database.name", "table.name")
            .addAll(WatermarkOptions.NAMES)
            .addAll(CatalogSpec.OPTION_NAMES)
            .build();

    private IcebergSources() {}

    static boolean isNamedBy(Statement.CreateRelation statement) {
        return "iceberg".equalsIgnoreCase(statement.options().get("connector"));
    }

    static Result create(Statement.CreateRelation statement, Call call) {
        if (statement instanceof Statement.CreateTable) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "a table cannot have connector = 'iceberg'; use CREATE SOURCE, which reads the Iceberg table where it is");
        }
        Registry registry = new Registry(call);
        Definition.Header header = registry.header(ObjectKind.SOURCE, statement.name(), statement.options(), null);
        Options options = Creation.optionsOf(ObjectKind.SOURCE, statement);
        options.allowOnly(OPTIONS);
        if (statement.format() != null
                || !statement.includes().isEmpty()
                || !statement.keyNames().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, "an Iceberg source takes no FORMAT, INCLUDE or PRIMARY KEY");
        }
        Optional<ConnectionDefinition> connection =
                options.get("connection").map(SessionSettings::nameOf).map(call.names()::connection);
        TablePlace place = new TablePlace(
                Creation.catalog(ObjectKind.SOURCE, statement, options, connection),
                options.require("database.name"),
                options.require("table.name"));
        if (place.namespace().equals(ControlTable.NAMESPACE)) {
            throw options.invalid("database.name", "a namespace other than Freshet's own");
        }
        Tables tables = call.deployment().tables();
        Lake lake = tables.lake(place.catalog());
        lake.check();
        Table table = tables.find(place)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_FOUND, "table " + place + " does not exist in " + lake.spec()));
        Schema columns = columns(statement, table);
        checkSelect(call, place, Set.copyOf(columns.names()));
        registry.add(new IcebergSource(
                header,
                columns,
                place,
                connection.map(Definition::id).orElse(null),
                WatermarkOptions.read(options, columns)));
        return call.done("CREATE SOURCE");
    }

    /** A source must not show more of a table in the deployment's own catalog than its user may read. */
    static void checkSelect(Call call, TablePlace place, Set<String> columns) {
        if (call.isGuarded(place)) {
            call.access().checkSelect(place.namespace(), place.name(), columns);
        }
    }

    private static Schema columns(Statement.CreateRelation statement, Table table) {
        Schema declared = statement.columns();
        BoundColumn.bind(declared, table);
        if (declared.size() > 0 && !statement.wildcard()) {
            return declared;
        }
        return new Schema(table.schema().columns().stream()
                .map(field -> declared.indexOf(field.name()) < 0
                        ? new Field(field.name(), IcebergTypes.fromField(field))
                        : declared.field(declared.indexOf(field.name())))
                .toList());
    }
}

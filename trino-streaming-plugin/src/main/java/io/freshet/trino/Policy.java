package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

import com.google.inject.Inject;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.maintain.WriteSpec;
import io.freshet.runtime.LocalPaths;
import io.freshet.runtime.Settings;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TablePlace;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.nio.file.Path;
import java.util.Optional;

/** What SQL may name and write, whoever the user is. */
final class Policy {
    private final LocalPaths allowedPaths;
    private final boolean allowsStorage;
    private final Settings settings;

    @Inject
    Policy(FreshetConfig config, CatalogSetup setup) {
        allowedPaths = new LocalPaths(
                config.getAllowedLocalPaths().stream().map(Path::of).toList());
        allowsStorage = config.isAllowStorageAccess();
        settings = setup.settings();
    }

    static boolean isControl(String schema) {
        return schema.equalsIgnoreCase(ControlTable.NAMESPACE);
    }

    boolean hides(String schema) {
        return isControl(schema) && !allowsStorage;
    }

    void checkLocation(String location) {
        if (!allowedPaths.allows(location)) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    "Cannot use the local path '" + location + "', which is not under freshet.allowed-local-paths");
        }
    }

    /** Checks a name for a view's own table or metadata, which would get round the view's row filters and masks. */
    void checkStorageAccess(Object name) {
        if (!allowsStorage) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    "Cannot read the storage table " + name + " unless freshet.allow-storage-access is true");
        }
    }

    /** Checks files that a procedure would put into a table. They may be a view's or a control table's. */
    void checkAdoption(String location) {
        checkLocation(location);
        if (!allowsStorage) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    "Cannot take the files in '" + location + "' unless freshet.allow-storage-access is true");
        }
    }

    /** Refuses any change to a table that maintenance writes. */
    void checkUnmaintained(Definitions definitions, SchemaTableName table) {
        checkNotControl(table.getSchemaName());
        writerOf(definitions, table).ifPresent(writer -> {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot change " + table + ", as Freshet maintains it for " + writer.title());
        });
    }

    void checkNotControl(String schema) {
        if (isControl(schema)) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot change schema " + schema + ", which holds Freshet's control tables");
        }
    }

    /** Refuses a change that would leave a definition without the table that it describes. */
    void checkUndefined(Definitions definitions, SchemaTableName table) {
        checkUnmaintained(definitions, table);
        definitions.find(table.getSchemaName(), table.getTableName()).ifPresent(definition -> {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot alter or replace " + table + ", which Freshet defines as " + definition.title()
                            + "; drop it and create it again");
        });
    }

    void checkNotOtherDeployment(IcebergTableHandle table) {
        WriteSpec.otherWriter(table.getStorageProperties(), settings.deployment())
                .ifPresent(writer -> {
                    throw new TrinoException(
                            NOT_SUPPORTED,
                            "Cannot change " + table.getSchemaTableName() + ", as Freshet's deployment \"" + writer
                                    + "\" maintains it");
                });
    }

    Optional<Definition.Maintained> writerOf(Definitions definitions, SchemaTableName table) {
        TablePlace place = new TablePlace(null, table.getSchemaName(), table.getTableName());
        return definitions.at(place, settings.catalog(), Definition.Maintained.class);
    }
}

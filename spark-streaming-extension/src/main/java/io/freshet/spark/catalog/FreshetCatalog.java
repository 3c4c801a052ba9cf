package io.freshet.spark.catalog;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.Subscription;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.spark.stream.Destination;
import io.freshet.spark.stream.SubscriptionTable;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** The Spark catalog {@code freshet}. Views, sources and system tables are its own; plain tables are the user's Iceberg runtime's. */
public final class FreshetCatalog extends SchemaCatalog implements StagingTableCatalog {
    private static final String SETTING = "spark.sql.catalog." + SparkNames.CATALOG;

    /** Adds the catalog to a session, unless it has one of this name. */
    public static void register(SparkSession spark) {
        if (!spark.conf().contains(SETTING)) {
            spark.conf().set(SETTING, FreshetCatalog.class.getName());
        }
    }

    static void checkRegistered(SparkSession spark) {
        if (!spark.conf().get(SETTING).equals(FreshetCatalog.class.getName())) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    SETTING + " is taken; give that catalog another name, and name it in spark.freshet.catalog");
        }
    }

    private static Name nameOf(Identifier identifier) {
        return new Name(String.join(".", identifier.namespace()), identifier.name());
    }

    private Optional<Definition> definition(Identifier identifier) {
        return SparkErrors.translating(() -> SparkNames.find(freshet(), nameOf(identifier)));
    }

    /** Where Iceberg has the table of a name. */
    private Map.Entry<TableCatalog, Identifier> place(Identifier identifier) {
        if (definition(identifier).orElse(null) instanceof Definition.Located located) {
            TablePlace place = located.place();
            return Map.entry(iceberg(place.catalog()), Identifier.of(new String[] {place.namespace()}, place.name()));
        }
        return Map.entry(iceberg(null), identifier);
    }

    @Override
    public Table loadTable(Identifier identifier) throws NoSuchTableException {
        Optional<? extends Table> own = SparkErrors.translating(() -> ownTable(identifier));
        if (own.isPresent()) {
            return own.get();
        }
        Map.Entry<TableCatalog, Identifier> place = place(identifier);
        return place.getKey().loadTable(place.getValue());
    }

    private Optional<? extends Table> ownTable(Identifier identifier) {
        Name name = nameOf(identifier);
        if (ResultTable.NAMESPACE.equals(name.schema())) {
            return ResultTable.ofStatement(name.name());
        }
        if (definition(identifier).orElse(null) instanceof Subscription subscription) {
            return Optional.of(SubscriptionTable.of(spark, subscription));
        }
        Optional<Table> system = SystemTables.find(spark, name);
        return system.or(() -> definition(identifier)
                .filter(found -> found instanceof Definition.Relation)
                .filter(found -> found.kind() != ObjectKind.TABLE
                        || found instanceof Definition.Maintained
                        || freshet().definitions().streamInto(found.id()).isPresent())
                .map(found -> new RelationTable(spark, (Definition.Relation) found, null)));
    }

    @Override
    public Table loadTable(Identifier identifier, Set<TableWritePrivilege> privileges) throws NoSuchTableException {
        // Iceberg takes schema.table.branch_NAME for a branch of the table.
        String[] namespace = identifier.namespace();
        checkWritable(
                namespace.length == 2 && identifier.name().startsWith("branch_")
                        ? new Name(namespace[0], namespace[1])
                        : nameOf(identifier));
        return loadTable(identifier);
    }

    private void checkWritable(Name name) {
        Destination table = Destination.of(spark, name.schemaOr(""), name.name());
        SparkErrors.translating(() -> {
            table.checkWritable();
            return table;
        });
    }

    @Override
    public Table loadTable(Identifier identifier, String version) throws NoSuchTableException {
        Map.Entry<TableCatalog, Identifier> place = place(identifier);
        return place.getKey().loadTable(place.getValue(), version);
    }

    @Override
    public Table loadTable(Identifier identifier, long timestamp) throws NoSuchTableException {
        Map.Entry<TableCatalog, Identifier> place = place(identifier);
        return place.getKey().loadTable(place.getValue(), timestamp);
    }

    @Override
    public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
        String schema = String.join(".", namespace);
        Set<String> names = new TreeSet<>(SystemTables.namesIn(schema));
        definedIn(schema)
                .filter(definition -> definition instanceof Definition.Relation)
                .forEach(definition -> names.add(definition.header().name()));
        if (!namespaceExists(namespace)) {
            throw new NoSuchNamespaceException(namespace);
        }
        if (namespaces().namespaceExists(namespace)) {
            Arrays.stream(iceberg(null).listTables(namespace)).forEach(table -> names.add(table.name()));
        }
        return names.stream().map(name -> Identifier.of(namespace, name)).toArray(Identifier[]::new);
    }

    @Override
    @SuppressWarnings("deprecation")
    public Table createTable(
            Identifier identifier, StructType schema, Transform[] partitions, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        return readyFor(identifier, "create a table named as")
                .createTable(identifier, schema, partitions, forIceberg(properties));
    }

    @Override
    @SuppressWarnings("deprecation")
    public StagedTable stageCreate(
            Identifier identifier, StructType schema, Transform[] partitions, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        return readyFor(identifier, "create a table named as")
                .stageCreate(identifier, schema, partitions, forIceberg(properties));
    }

    @Override
    @SuppressWarnings("deprecation")
    public StagedTable stageReplace(
            Identifier identifier, StructType schema, Transform[] partitions, Map<String, String> properties)
            throws NoSuchNamespaceException, NoSuchTableException {
        return readyFor(identifier, "replace").stageReplace(identifier, schema, partitions, forIceberg(properties));
    }

    @Override
    @SuppressWarnings("deprecation")
    public StagedTable stageCreateOrReplace(
            Identifier identifier, StructType schema, Transform[] partitions, Map<String, String> properties)
            throws NoSuchNamespaceException {
        return readyFor(identifier, "replace")
                .stageCreateOrReplace(identifier, schema, partitions, forIceberg(properties));
    }

    /** The catalog that makes a table of this name, which must not be Freshet's or in its use. */
    private StagingTableCatalog readyFor(Identifier identifier, String action) {
        refuseIfDefined(identifier, action);
        refuseIfInUse(identifier, action);
        if (Arrays.equals(identifier.namespace(), defaultNamespace())
                && !namespaces().namespaceExists(defaultNamespace())) {
            try {
                namespaces().createNamespace(defaultNamespace(), Map.of());
            } catch (NamespaceAlreadyExistsException e) {
                // Another process has just made it.
            }
        }
        return (StagingTableCatalog) iceberg(null);
    }

    private static Map<String, String> forIceberg(Map<String, String> properties) {
        Map<String, String> icebergs = new HashMap<>(properties);
        icebergs.remove(PROP_PROVIDER, "freshet");
        return icebergs;
    }

    @Override
    public Table alterTable(Identifier identifier, TableChange... changes) throws NoSuchTableException {
        boolean onlyProperties = Arrays.stream(changes)
                .allMatch(change ->
                        change instanceof TableChange.SetProperty || change instanceof TableChange.RemoveProperty);
        if (!onlyProperties) {
            refuseIfDefined(identifier, "change the columns of");
        }
        if (definition(identifier).orElse(null) instanceof IcebergSource
                || Arrays.stream(changes).anyMatch(FreshetCatalog::movesSnapshot)) {
            checkWritable(nameOf(identifier));
        }
        Map.Entry<TableCatalog, Identifier> place = place(identifier);
        return place.getKey().alterTable(place.getValue(), changes);
    }

    /** Iceberg takes these two properties for orders to change the table's rows. */
    private static boolean movesSnapshot(TableChange change) {
        return change instanceof TableChange.SetProperty set
                && Stream.of("current-snapshot-id", "cherry-pick-snapshot-id")
                        .anyMatch(set.property()::equalsIgnoreCase);
    }

    @Override
    public boolean dropTable(Identifier identifier) {
        return dropDefined(identifier) || iceberg(null).dropTable(identifier);
    }

    @Override
    public boolean purgeTable(Identifier identifier) {
        return dropDefined(identifier) || iceberg(null).purgeTable(identifier);
    }

    /** Drops a table if Freshet defines it. Any other must not be in Freshet's use. */
    private boolean dropDefined(Identifier identifier) {
        Optional<Definition> defined = definition(identifier);
        if (defined.isEmpty()) {
            refuseIfInUse(identifier, "drop");
            return false;
        }
        Definition.Header header = defined.get().header();
        Statement drop = new Statement.Drop(ObjectKind.TABLE, new Name(header.schema(), header.name()), false, false);
        SparkErrors.translating(() ->
                Attachment.of(spark).waitingFor(freshet -> freshet.newSession().execute(drop)));
        return true;
    }

    @Override
    public void renameTable(Identifier from, Identifier to) throws NoSuchTableException, TableAlreadyExistsException {
        refuseIfDefined(from, "rename");
        refuseIfDefined(to, "rename a table to");
        refuseIfInUse(from, "rename");
        iceberg(null).renameTable(from, to);
    }

    private void refuseIfDefined(Identifier identifier, String action) {
        definition(identifier)
                .ifPresent(found -> refuse("cannot " + action + " " + found.title() + ", which Freshet defines"));
    }

    private void refuseIfInUse(Identifier identifier, String action) {
        Name name = nameOf(identifier);
        TablePlace place = new TablePlace(null, name.schemaOr(""), name.name());
        Definitions definitions = freshet().definitions();
        definitions.ofType(Definition.Located.class).stream()
                .filter(table -> table.place().sameTable(place, freshet().lake().spec()))
                .flatMap(table -> table instanceof Definition.Maintained
                        ? Stream.of(table)
                        : definitions.dependents(table.id()).stream())
                .findFirst()
                .ifPresent(
                        user -> refuse("cannot %s table \"%s\", which %s uses".formatted(action, name, user.title())));
    }

    private static void refuse(String message) {
        throw SparkErrors.of(message);
    }
}

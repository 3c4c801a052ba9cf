package io.freshet.cli.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.PlainView;
import io.freshet.runtime.session.SystemTable;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** The facts from which {@link SystemCatalog} derives PostgreSQL's tables, as they are when one query first asks. */
final class CatalogRows {
    private static final RelationInfo SESSION = table("_session", text("role"), text("database"), text("schema"));
    private static final RelationInfo SETTINGS = table("_settings", text("name"), text("setting"));
    private static final RelationInfo SCHEMAS = table("_schemas", oid("oid"), text("name"));
    private static final RelationInfo TYPES = table(
            "_types", oid("oid"), oid("array_oid"), text("name"), text("title"), new Field("length", Type.SMALLINT));
    private static final RelationInfo RELATIONS = table(
            "_relations",
            oid("oid"),
            oid("schema_oid"),
            text("schema"),
            text("name"),
            text("kind"),
            new Field("visible", Type.BOOLEAN),
            new Field("key", Type.array(Type.SMALLINT)),
            text("key_names"),
            text("definition"));
    private static final RelationInfo COLUMNS = table(
            "_columns",
            oid("relation"),
            new Field("number", Type.SMALLINT),
            text("name"),
            oid("type"),
            new Field("modifier", Type.INTEGER),
            new Field("length", Type.SMALLINT),
            new Field("required", Type.BOOLEAN));

    static final ImmutableList<RelationInfo> TABLES =
            ImmutableList.of(SESSION, SETTINGS, SCHEMAS, TYPES, RELATIONS, COLUMNS);

    private static final Map<String, Long> KNOWN_SCHEMAS = Map.of(SystemCatalog.SCHEMA, 11L, "public", 2200L);
    private static final long FIRST_USER_OID = 16_384;

    private final Freshet freshet;
    private final ClientSettings settings;
    private final Supplier<List<Entry>> entries = Suppliers.memoize(this::listRelations);

    /** A relation, whose kind is a letter of {@code pg_class.relkind}. Its columns may have to be read from the catalog. */
    private record Entry(
            String schema,
            String name,
            String kind,
            List<Integer> key,
            @Nullable String sql,
            Supplier<Schema> columns) {
        long oid() {
            return oidOf(schema + "\0" + name);
        }
    }

    CatalogRows(Freshet freshet, ClientSettings settings) {
        this.freshet = freshet;
        this.settings = settings;
    }

    private static RelationInfo table(String name, Field... fields) {
        return new RelationInfo(name, SystemCatalog.SCHEMA, name, Schema.of(fields), null, true, false);
    }

    private static Field text(String name) {
        return new Field(name, Type.VARCHAR);
    }

    private static Field oid(String name) {
        return new Field(name, Type.BIGINT);
    }

    /** A number that is the same in every query. It is even, and the next one is that of the primary key. */
    private static long oidOf(String name) {
        return KNOWN_SCHEMAS.getOrDefault(
                name,
                FIRST_USER_OID
                        + (Hashing.murmur3_32_fixed().hashString(name, UTF_8).asInt() & 0x7FFF_7FFE));
    }

    Optional<Delta> of(String id) {
        return TABLES.stream()
                .filter(table -> table.id().equals(id))
                .findFirst()
                .map(table ->
                        JavaValues.inserts(table.columns().types(), rows(table).toList()));
    }

    private Stream<List<@Nullable Object>> rows(RelationInfo table) {
        if (table.equals(SESSION)) {
            return Stream.of(row(settings.user(), settings.database(), settings.schema()));
        }
        if (table.equals(SETTINGS)) {
            return settings.all().entrySet().stream().map(setting -> row(setting.getKey(), setting.getValue()));
        }
        if (table.equals(SCHEMAS)) {
            return Stream.concat(
                            Stream.of(SystemCatalog.SCHEMA, SystemCatalog.INFORMATION_SCHEMA, "public", "system"),
                            Stream.concat(schemas(), entries.get().stream().map(Entry::schema)))
                    .distinct()
                    .map(name -> row(oidOf(name), name));
        }
        if (table.equals(TYPES)) {
            return Stream.of(PgType.values())
                    .map(type -> row(type.oid, type.arrayOid, Ascii.toLowerCase(type.name()), type.title, type.length));
        }
        return table.equals(RELATIONS)
                ? entries.get().stream().map(this::relationRow)
                : entries.get().stream().flatMap(CatalogRows::columnRows);
    }

    private List<@Nullable Object> relationRow(Entry entry) {
        boolean keyed = !entry.key().isEmpty();
        return row(
                entry.oid(),
                oidOf(entry.schema()),
                entry.schema(),
                entry.name(),
                entry.kind(),
                entry.schema().equals(settings.schema()),
                keyed ? Lists.transform(entry.key(), column -> column + 1) : null,
                keyed
                        ? String.join(
                                ", ", entry.columns().get().select(entry.key()).names())
                        : null,
                entry.sql());
    }

    private static Stream<List<@Nullable Object>> columnRows(Entry entry) {
        Schema columns = entry.columns().get();
        return IntStream.range(0, columns.size()).mapToObj(index -> {
            Type type = columns.field(index).type();
            return row(
                    entry.oid(),
                    index + 1,
                    columns.field(index).name(),
                    PgType.oidOf(type),
                    PgType.modifierOf(type),
                    PgType.lengthOf(type),
                    entry.key().contains(index));
        });
    }

    private static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    private Stream<String> schemas() {
        return freshet.lake().schemaNames().stream().filter(name -> !name.equals(ControlTable.NAMESPACE));
    }

    private List<Entry> listRelations() {
        Map<Name, Entry> found = new LinkedHashMap<>();
        Consumer<Entry> add = entry -> found.putIfAbsent(new Name(entry.schema(), entry.name()), entry);
        freshet.definitions().named().forEach(definition -> entryOf(definition).ifPresent(add));
        for (SystemTable table : SystemTable.values()) {
            RelationInfo info = table.info();
            add.accept(new Entry(info.schema(), info.name(), "v", List.of(), null, info::columns));
        }
        schemas()
                .forEach(schema -> freshet.lake()
                        .tableNames(schema)
                        .forEach(name -> add.accept(
                                new Entry(schema, name, "r", List.of(), null, () -> columnsOf(schema, name)))));
        return List.copyOf(found.values());
    }

    /** A table that is gone, or that Freshet cannot read, must not hide the others. A query of it says why. */
    private Schema columnsOf(String schema, String name) {
        try {
            return freshet.lake()
                    .load(TableIdentifier.of(schema, name))
                    .map(table -> IcebergTypes.fromIceberg(table.schema()))
                    .orElse(Schema.of());
        } catch (FreshetException e) {
            return Schema.of();
        }
    }

    private static Optional<Entry> entryOf(Definition definition) {
        Definition.Header header = definition.header();
        if (definition instanceof PlainView view) {
            return Optional.of(new Entry(header.schema(), header.name(), "v", List.of(), view.text(), view::columns));
        }
        if (!(definition instanceof Definition.Relation relation)) {
            return Optional.empty();
        }
        String kind = definition.kind() == ObjectKind.TABLE ? "r" : definition.kind() == ObjectKind.SOURCE ? "f" : "m";
        List<Integer> key = kind.equals("r") ? Objects.requireNonNullElse(relation.key(), List.of()) : List.of();
        return Optional.of(new Entry(header.schema(), header.name(), kind, key, header.sql(), relation::columns));
    }
}

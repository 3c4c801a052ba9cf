package io.freshet.iceberg.metastore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** AWS Glue's data catalog. A swap names the entry's version, and Glue refuses it if that has moved. */
final class GlueMetastore implements Metastore {
    private static final String MISSING = "EntityNotFoundException";
    private static final String TAKEN = "AlreadyExistsException";

    /** The parts of a table's entry that an update replaces, and so must repeat. */
    private static final List<String> KEPT = List.of(
            "Name",
            "Description",
            "Owner",
            "Retention",
            "StorageDescriptor",
            "PartitionKeys",
            "TableType",
            "Parameters");

    private final GlueClient client;

    GlueMetastore(GlueClient client) {
        this.client = client;
    }

    @Override
    public List<String> databases() {
        return Lists.transform(
                pages("GetDatabases", client.request(), "DatabaseList"),
                database -> database.path("Name").asText());
    }

    @Override
    public Optional<String> databaseLocation(String database) {
        return unless(MISSING, "GetDatabase", client.request().put("Name", database))
                .map(found -> found.path("Database").path("LocationUri").asText(""));
    }

    @Override
    public void createDatabase(String database, @Nullable String location) {
        ObjectNode request = client.request();
        ObjectNode input = request.putObject("DatabaseInput").put("Name", database);
        if (location != null) {
            input.put("LocationUri", location);
        }
        if (unless(TAKEN, "CreateDatabase", request).isEmpty()) {
            throw new AlreadyExistsException("Namespace already exists: %s", database);
        }
    }

    @Override
    public void dropDatabase(String database) {
        client.call("DeleteDatabase", client.request().put("Name", database));
    }

    @Override
    public Map<String, Map<String, String>> tables(String database) {
        return pages("GetTables", in(database), "TableList").stream()
                .collect(Collectors.toMap(
                        table -> table.path("Name").asText(), GlueMetastore::parametersOf, (first, again) -> again));
    }

    @Override
    public Optional<Map<String, String>> parameters(String database, String table) {
        return find(database, table).map(GlueMetastore::parametersOf);
    }

    @Override
    public void createTable(String database, String table, Entry entry) {
        create(database, describe(client.request().objectNode().put("Name", table), entry));
    }

    @Override
    public void swap(String database, String table, String expected, Entry entry) {
        ObjectNode stored = require(database, table);
        Entry.requireAt(expected, parametersOf(stored), table);
        ObjectNode request = in(database)
                .put("VersionId", stored.required("VersionId").asText())
                .put("SkipArchive", true);
        request.set("TableInput", describe(stored.retain(KEPT), entry));
        try {
            client.call("UpdateTable", request);
        } catch (GlueClient.Refusal e) {
            throw e.is("ConcurrentModificationException")
                    ? new CommitFailedException(e, "table %s has changed", table)
                    : new BadRequestException(e, "Glue refuses to update table %s: %s", table, e.getMessage());
        }
    }

    /** Glue cannot rename, so for a moment both names exist. */
    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
        String database = from.namespace().toString();
        create(
                to.namespace().toString(),
                require(database, from.name()).retain(KEPT).put("Name", to.name()));
        dropTable(database, from.name());
    }

    @Override
    public void dropTable(String database, String table) {
        unless(MISSING, "DeleteTable", in(database).put("Name", table));
    }

    private void create(String database, ObjectNode table) {
        if (unless(TAKEN, "CreateTable", in(database).set("TableInput", table)).isEmpty()) {
            throw new AlreadyExistsException(
                    "Table already exists: %s.%s", database, table.path("Name").asText());
        }
    }

    private static ObjectNode describe(ObjectNode table, Entry entry) {
        Map<String, String> parameters = entry.parameters(parametersOf(table));
        parameters.forEach(table.put("TableType", "EXTERNAL_TABLE").putObject("Parameters")::put);
        ObjectNode storage = table.withObjectProperty("StorageDescriptor")
                .put("Location", entry.metadata().location());
        Map<String, JsonNode> before = new HashMap<>();
        storage.path("Columns").forEach(column -> before.put(column.path("Name").asText(), column));
        ArrayNode columns = storage.putArray("Columns");
        entry.columns().forEach((name, type) -> {
            ObjectNode column = before.get(name) instanceof ObjectNode known ? known : columns.objectNode();
            columns.add(column.put("Name", name).put("Type", type));
        });
        return table;
    }

    private static Map<String, String> parametersOf(JsonNode table) {
        Map<String, String> parameters = new HashMap<>();
        table.path("Parameters")
                .properties()
                .forEach(parameter ->
                        parameters.put(parameter.getKey(), parameter.getValue().asText()));
        return parameters;
    }

    private ObjectNode require(String database, String table) {
        return find(database, table)
                .orElseThrow(() -> new NoSuchTableException("Table does not exist: %s.%s", database, table));
    }

    private Optional<ObjectNode> find(String database, String table) {
        return unless(MISSING, "GetTable", in(database).put("Name", table))
                .map(found -> (ObjectNode) found.required("Table"));
    }

    private List<JsonNode> pages(String action, ObjectNode request, String list) {
        List<JsonNode> items = new ArrayList<>();
        while (true) {
            JsonNode page = client.call(action, request);
            page.path(list).forEach(items::add);
            if (page.path("NextToken").asText("").isEmpty()) {
                return items;
            }
            request.set("NextToken", page.get("NextToken"));
        }
    }

    private Optional<JsonNode> unless(String refusal, String action, ObjectNode request) {
        try {
            return Optional.of(client.call(action, request));
        } catch (GlueClient.Refusal e) {
            if (!e.is(refusal)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private ObjectNode in(String database) {
        return client.request().put("DatabaseName", database);
    }
}

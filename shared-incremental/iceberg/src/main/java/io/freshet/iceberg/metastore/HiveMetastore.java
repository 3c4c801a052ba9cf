package io.freshet.iceberg.metastore;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Hive metastore of version 2.3 or later. The numbers are field ids of {@code hive_metastore.thrift}.
 *
 * <p>A swap holds the table's exclusive lock, as Iceberg's own client does, unless the table has {@code
 * engine.hive.lock-enabled = false}. It also names the expected location, which 2.3.10 and 4.0 check by themselves.
 */
final class HiveMetastore implements Metastore {
    private static final Logger LOG = LoggerFactory.getLogger(HiveMetastore.class);
    private static final Duration LOCK_WAIT = Duration.ofSeconds(10);
    private static final Duration LOCK_POLL = Duration.ofMillis(50);
    private static final String USER = System.getProperty("user.name");

    private static final int TABLE_NAME = 1;
    private static final int TABLE_DATABASE = 2;
    private static final int TABLE_OWNER = 3;
    private static final int TABLE_STORAGE = 7;
    private static final int TABLE_PARTITION_KEYS = 8;
    private static final int TABLE_PARAMETERS = 9;
    private static final int TABLE_TYPE = 12;
    private static final int DATABASE_LOCATION = 3;
    private static final int LOCK_EXCLUSIVE = 3;
    private static final int LOCK_LEVEL_TABLE = 2;
    private static final int LOCK_NO_TRANSACTION = 6;
    private static final int LOCK_ACQUIRED = 1;
    private static final int LOCK_WAITING = 2;

    private final ThriftClient client;

    HiveMetastore(ThriftClient client) {
        this.client = client;
    }

    @Override
    public List<String> databases() {
        return client.call("get_all_databases", new ThriftStruct()).strings(0);
    }

    @Override
    public Optional<String> databaseLocation(String database) {
        return unless(1, "get_database", of(database))
                .map(found -> found.struct(0).string(DATABASE_LOCATION));
    }

    @Override
    public void createDatabase(String database, @Nullable String location) {
        if (unless(
                        1,
                        "create_database",
                        of(of(database).with(DATABASE_LOCATION, location).with(4, Map.of())))
                .isEmpty()) {
            throw new AlreadyExistsException("Namespace already exists: %s", database);
        }
    }

    @Override
    public void dropDatabase(String database) {
        client.call("drop_database", of(database).with(2, false).with(3, false));
    }

    @Override
    public Map<String, Map<String, String>> tables(String database) {
        Map<String, Map<String, String>> tables = new TreeMap<>();
        for (List<String> names :
                Lists.partition(client.call("get_all_tables", of(database)).strings(0), 100)) {
            client.call("get_table_objects_by_name_req", of(of(database).withStrings(2, names)))
                    .struct(0)
                    .structs(1)
                    .forEach(table -> tables.put(table.string(TABLE_NAME), table.map(TABLE_PARAMETERS)));
        }
        return tables;
    }

    @Override
    public Optional<Map<String, String>> parameters(String database, String table) {
        return find(database, table).map(found -> found.map(TABLE_PARAMETERS));
    }

    @Override
    public void createTable(String database, String table, Entry entry) {
        // Spelled as Iceberg spells them for a table that Hive itself does not read.
        ThriftStruct storage = new ThriftStruct()
                .with(3, "org.apache.hadoop.mapred.FileInputFormat")
                .with(4, "org.apache.hadoop.mapred.FileOutputFormat")
                .with(
                        7,
                        new ThriftStruct()
                                .with(2, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe")
                                .with(3, Map.of()));
        ThriftStruct created = of(table)
                .with(TABLE_DATABASE, database)
                .with(TABLE_OWNER, USER)
                .with(TABLE_STORAGE, storage)
                .withStructs(TABLE_PARTITION_KEYS, List.of())
                .with(TABLE_TYPE, "EXTERNAL_TABLE");
        if (unless(1, "create_table", of(describe(created, entry))).isEmpty()) {
            throw new AlreadyExistsException("Table already exists: %s.%s", database, table);
        }
    }

    @Override
    public void swap(String database, String table, String expected, Entry entry) {
        ThriftStruct lock = entry.metadata().propertyAsBoolean(TableProperties.HIVE_LOCK_ENABLED, true)
                ? lock(database, table)
                : null;
        try {
            ThriftStruct stored = require(database, table);
            Entry.requireAt(expected, stored.map(TABLE_PARAMETERS), table);
            if (lock != null) {
                client.call("heartbeat", of(lock));
            }
            alter(
                    database,
                    table,
                    describe(stored, entry),
                    Map.of("expected_parameter_key", Entry.LOCATION, "expected_parameter_value", expected));
        } catch (ThriftClient.Thrown e) {
            if (String.valueOf(e.getMessage()).contains("The table has been modified")) {
                throw new CommitFailedException(e, "table %s has changed", table);
            }
            throw e;
        } finally {
            if (lock != null) {
                unlock(lock);
            }
        }
    }

    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
        String database = from.namespace().toString();
        ThriftStruct lock = lock(database, from.name());
        try {
            ThriftStruct renamed = require(database, from.name())
                    .with(TABLE_DATABASE, to.namespace().toString())
                    .with(TABLE_NAME, to.name());
            alter(database, from.name(), renamed, Map.of());
        } finally {
            unlock(lock);
        }
    }

    @Override
    public void dropTable(String database, String table) {
        unless(1, "drop_table", of(database).with(2, table).with(3, false));
    }

    private static ThriftStruct describe(ThriftStruct table, Entry entry) {
        List<ThriftStruct> columns = new ArrayList<>();
        entry.columns().forEach((name, type) -> columns.add(of(name).with(2, type)));
        return table.with(TABLE_PARAMETERS, entry.parameters(table.map(TABLE_PARAMETERS)))
                .with(
                        TABLE_STORAGE,
                        table.struct(TABLE_STORAGE)
                                .withStructs(1, columns)
                                .with(2, entry.metadata().location()));
    }

    private void alter(String database, String name, ThriftStruct table, Map<String, String> conditions) {
        Map<String, String> context = new HashMap<>(conditions);
        context.put("DO_NOT_UPDATE_STATS", "true");
        client.call(
                "alter_table_with_environment_context",
                of(database).with(2, name).with(3, table).with(4, new ThriftStruct().with(1, context)));
    }

    /** Waits for the lock, and gives the struct by which later calls name it. */
    private ThriftStruct lock(String database, String table) {
        ThriftStruct component = new ThriftStruct()
                .with(1, LOCK_EXCLUSIVE)
                .with(2, LOCK_LEVEL_TABLE)
                .with(3, database)
                .with(4, table)
                .with(6, LOCK_NO_TRANSACTION);
        ThriftStruct request = new ThriftStruct()
                .withStructs(1, List.of(component))
                .with(3, USER)
                .with(4, "freshet")
                .with(5, "Freshet-" + UUID.randomUUID());
        ThriftStruct answer = client.call("lock", of(request)).struct(0);
        ThriftStruct lock = new ThriftStruct().with(1, answer.int64(1));
        long deadline = System.nanoTime() + LOCK_WAIT.toNanos();
        try {
            while (answer.int32(2) == LOCK_WAITING && System.nanoTime() < deadline) {
                Uninterruptibles.sleepUninterruptibly(LOCK_POLL);
                answer = client.call("check_lock", of(lock)).struct(0);
            }
            if (answer.int32(2) != LOCK_ACQUIRED) {
                throw new CommitFailedException("another process holds the metastore's lock on %s.%s", database, table);
            }
            return lock;
        } catch (RuntimeException e) {
            unlock(lock);
            throw e;
        }
    }

    private void unlock(ThriftStruct lock) {
        try {
            client.call("unlock", of(lock));
        } catch (RuntimeException e) {
            LOG.warn("Cannot free the metastore's lock {}, which is left to time out", lock.int64(1), e);
        }
    }

    private ThriftStruct require(String database, String table) {
        return find(database, table)
                .orElseThrow(() -> new NoSuchTableException("Table does not exist: %s.%s", database, table));
    }

    private Optional<ThriftStruct> find(String database, String table) {
        return unless(2, "get_table_req", of(of(database).with(2, table)))
                .map(found -> found.struct(0).struct(1));
    }

    /** A call's result; absent if it throws the exception of this id. */
    private Optional<ThriftStruct> unless(int exception, String method, ThriftStruct arguments) {
        try {
            return Optional.of(client.call(method, arguments));
        } catch (ThriftClient.Thrown e) {
            if (e.id() != exception) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static ThriftStruct of(String first) {
        return new ThriftStruct().with(1, first);
    }

    private static ThriftStruct of(ThriftStruct first) {
        return new ThriftStruct().with(1, first);
    }
}

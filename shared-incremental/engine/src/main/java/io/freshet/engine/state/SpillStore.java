package io.freshet.engine.state;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteOptions;

/**
 * The RocksDB of one scratch directory, shared by every spilled shard there. It is opened for the first and deleted
 * with the last. It is a cache that no restart reads, so it keeps no write-ahead log. No other class names RocksDB.
 */
final class SpillStore {
    private static final long WRITE_BUFFER_BYTES = 8L << 20;
    private static final long CACHE_BYTES = 32L << 20;
    private static final Map<Path, SpillStore> OPEN = new HashMap<>();

    private final Path scratch;
    private final Path directory;
    private final Cache cache = new LRUCache(CACHE_BYTES, 2);
    private final Filter filter = new BloomFilter(10);
    private final Options options = new Options()
            .setCreateIfMissing(true)
            .setWriteBufferSize(WRITE_BUFFER_BYTES)
            .setMaxWriteBufferNumber(3)
            .setMemtablePrefixBloomSizeRatio(0.05)
            .setMemtableWholeKeyFiltering(true)
            .setLevelCompactionDynamicLevelBytes(true)
            .setCompressionType(CompressionType.LZ4_COMPRESSION)
            .setAllowFAllocate(false)
            .setAvoidFlushDuringShutdown(true)
            .setMaxOpenFiles(256)
            .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL)
            .setTableFormatConfig(new BlockBasedTableConfig()
                    .setBlockCache(cache)
                    .setFilterPolicy(filter)
                    .setIndexType(IndexType.kTwoLevelIndexSearch)
                    .setPartitionFilters(true)
                    .setCacheIndexAndFilterBlocks(true));
    private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
    private final RocksDB database;
    private final AtomicLong lastShardId = new AtomicLong();
    private int users;

    private SpillStore(Path scratch) {
        this.scratch = scratch;
        try {
            directory = Files.createTempDirectory(Files.createDirectories(scratch), "state-");
            database = RocksDB.open(options, directory.toString());
        } catch (IOException | RocksDBException e) {
            closeOptions();
            throw failure(e);
        }
    }

    static SpillStore acquire(Path scratch) {
        synchronized (OPEN) {
            RocksDB.loadLibrary();
            SpillStore store = OPEN.computeIfAbsent(scratch, SpillStore::new);
            store.users++;
            return store;
        }
    }

    /** Bytes that start no other shard's keys. */
    byte[] newPrefix() {
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(lastShardId.incrementAndGet())
                .array();
    }

    /** Ends one use, and drops its keys. */
    void release(byte[] prefix) {
        synchronized (OPEN) {
            try {
                if (--users > 0) {
                    database.deleteRange(unlogged, prefix, successor(prefix));
                    return;
                }
                OPEN.remove(scratch);
                database.close();
                closeOptions();
                MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
            } catch (IOException | RocksDBException e) {
                throw failure(e);
            }
        }
    }

    private void closeOptions() {
        unlogged.close();
        options.close();
        filter.close();
        cache.close();
    }

    byte @Nullable [] get(byte[] key) {
        try {
            return database.get(key);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    void put(byte[] key, byte[] value, int start, int length) {
        try {
            database.put(unlogged, key, 0, key.length, value, start, length);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    void delete(byte[] key) {
        try {
            database.delete(unlogged, key);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    /**
     * Visits the keys that have a prefix, with their values, for as long as the visitor returns true.
     *
     * @param from the key to start at or beyond; null starts at the end that the walk leaves from
     */
    void walk(byte[] prefix, byte @Nullable [] from, boolean descending, BiPredicate<byte[], byte[]> visitor) {
        try (Slice lower = new Slice(prefix);
                Slice upper = new Slice(successor(prefix));
                ReadOptions bounds = new ReadOptions();
                RocksIterator iterator =
                        database.newIterator(bounds.setIterateLowerBound(lower).setIterateUpperBound(upper))) {
            if (!descending) {
                iterator.seek(from == null ? prefix : from);
            } else if (from == null) {
                iterator.seekToLast();
            } else {
                iterator.seekForPrev(from);
            }
            while (iterator.isValid() && visitor.test(iterator.key(), iterator.value())) {
                if (descending) {
                    iterator.prev();
                } else {
                    iterator.next();
                }
            }
            iterator.status();
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    /** The least key above all that have this prefix. There is one, since a shard's id starts with a zero. */
    private static byte[] successor(byte[] prefix) {
        int last = prefix.length - 1;
        while (prefix[last] == (byte) 0xFF) {
            last--;
        }
        byte[] successor = Arrays.copyOf(prefix, last + 1);
        successor[last]++;
        return successor;
    }

    private FreshetException failure(Exception cause) {
        return Journal.scratchFailure(scratch, cause);
    }
}

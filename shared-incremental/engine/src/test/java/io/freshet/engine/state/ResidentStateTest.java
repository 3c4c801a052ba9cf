package io.freshet.engine.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResidentStateTest {
    @TempDir
    Path directory;

    @Test
    void onlyASpillLoadsRocksDb() throws ReflectiveOperationException {
        WithoutRocksDb loader = new WithoutRocksDb();
        @SuppressWarnings("unchecked")
        BiConsumer<Long, Path> workload = (BiConsumer<Long, Path>)
                loader.loadClass(Workload.class.getName()).getConstructor().newInstance();

        workload.accept(1L << 30, directory);
        assertThat(loader.refused).isEmpty();
        assertThat(directory).isEmptyDirectory();

        assertThatThrownBy(() -> workload.accept(0L, directory)).isInstanceOf(NoClassDefFoundError.class);
        assertThat(loader.refused).isNotEmpty();
    }

    /** Uses every shape, a checkpoint and a restore, under a budget. */
    public static final class Workload implements BiConsumer<Long, Path> {
        @Override
        public void accept(Long budget, Path directory) {
            Random random = new Random(1);
            StateModel model = new StateModel();
            try (Partitions partitions = new Partitions(1, budget, directory)) {
                model.change(partitions, random);
                partitions.checkpoint();
                partitions.restore(2);
                model.verify(partitions, random);
            }
        }
    }

    /** Loads the project's classes afresh, and has none of RocksDB's. */
    private static final class WithoutRocksDb extends ClassLoader {
        private final List<String> refused = new ArrayList<>();

        WithoutRocksDb() {
            super(ResidentStateTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("org.rocksdb.")) {
                refused.add(name);
                throw new ClassNotFoundException(name);
            }
            if (!name.startsWith("io.freshet.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            try (InputStream input = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = input.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}

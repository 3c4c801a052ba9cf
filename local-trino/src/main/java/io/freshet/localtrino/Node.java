package io.freshet.localtrino;

import static java.util.Objects.requireNonNull;

import com.google.inject.Inject;
import com.google.inject.Module;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.server.PluginInstaller;
import io.trino.server.Server;
import io.trino.spi.Plugin;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Trino's server, with the TPC-H connector built in. It ends with the process that started it. */
public final class Node extends Server {
    private Node() {}

    public static void main(String[] arguments) {
        Thread.ofPlatform().daemon().name("parent-watch").start(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                System.err.println("Lost the parent process: " + e);
            }
            System.exit(0);
        });
        new Node().start(requireNonNull(Plugin.class.getPackage().getImplementationVersion()));
    }

    @Override
    protected Iterable<? extends Module> getAdditionalModules() {
        return List.<Module>of(binder -> binder.bind(BuiltInPlugins.class).asEagerSingleton());
    }

    /** Installs the plugins that are on the server's own class path. */
    static final class BuiltInPlugins {
        @Inject
        BuiltInPlugins(PluginInstaller installer) {
            installer.installPlugin(new TpchPlugin());
        }
    }
}

import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore on a loopback port, with the tables that its locks need. Hive's own main listens everywhere. */
public final class Metastore {
    private Metastore() {}

    public static void main(String[] arguments) throws Exception {
        HiveConf settings = new HiveConf();
        TxnDbUtil.prepDb(settings);
        var handler = RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("test", settings), false);
        var socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
        new TThreadPoolServer(
                        new TThreadPoolServer.Args(socket).processor(new ThriftHiveMetastore.Processor<>(handler)))
                .serve();
    }
}

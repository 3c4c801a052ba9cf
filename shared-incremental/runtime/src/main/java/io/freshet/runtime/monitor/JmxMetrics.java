package io.freshet.runtime.monitor;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Sets;
import io.freshet.runtime.deployment.Threads;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows the metrics as MBeans of the platform's server until it is closed: {@code io.freshet:type=Process} and one {@code
 * io.freshet:type=Relation} for each relation. They are refreshed in the background, so reading one never waits.
 */
public final class JmxMetrics implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JmxMetrics.class);
    private static final long REFRESH_SECONDS = 2;

    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(Threads.named("metrics"));
    private final Supplier<Report> reports;
    private final String catalog;
    private final Map<String, Bean> beans = new HashMap<>();
    private boolean closed;

    /** The catalog is the host's name for the deployment, which tells apart several in one process. */
    public JmxMetrics(Supplier<Report> reports, String catalog) {
        this.reports = reports;
        this.catalog = catalog;
        Future<?> unused = thread.scheduleWithFixedDelay(this::refresh, 0, REFRESH_SECONDS, TimeUnit.SECONDS);
    }

    private void refresh() {
        try {
            Report report = reports.get();
            Map<String, Map<String, @Nullable Object>> values = new HashMap<>();
            String prefix = "io.freshet:catalog=" + quote(catalog);
            values.put(prefix + ",type=Process", attributes(Metric.OF_PROCESS, report));
            for (Report.Relation relation : report.relations()) {
                Map<String, @Nullable Object> attributes = attributes(Metric.OF_RELATION, relation);
                attributes.put("Kind", relation.kind());
                attributes.put("Status", relation.status());
                values.put(
                        prefix + ",type=Relation,schema=" + quote(relation.schema()) + ",name="
                                + quote(relation.name()),
                        attributes);
            }
            show(values);
        } catch (RuntimeException e) {
            LOG.debug("Cannot refresh the metrics", e);
        }
    }

    private static String quote(String name) {
        return name.matches("\\w+") ? name : ObjectName.quote(name);
    }

    private static <T> Map<String, @Nullable Object> attributes(List<Metric<T>> metrics, T subject) {
        Map<String, @Nullable Object> attributes = new LinkedHashMap<>();
        for (Metric<T> metric : metrics) {
            attributes.put(CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, metric.name()), metric.read(subject));
        }
        return attributes;
    }

    private synchronized void show(Map<String, Map<String, @Nullable Object>> values) {
        for (String name : closed ? Set.<String>of() : Set.copyOf(Sets.union(beans.keySet(), values.keySet()))) {
            Map<String, @Nullable Object> attributes = values.get(name);
            Bean bean = beans.get(name);
            try {
                if (attributes == null) {
                    beans.remove(name);
                    server.unregisterMBean(new ObjectName(name));
                } else if (bean == null) {
                    bean = new Bean(attributes);
                    server.registerMBean(bean, new ObjectName(name));
                    beans.put(name, bean);
                } else {
                    bean.values = attributes;
                }
            } catch (JMException e) {
                LOG.debug("Cannot update {}", name, e);
            }
        }
    }

    @Override
    public synchronized void close() {
        thread.shutdown();
        show(Map.of());
        closed = true;
    }

    private static final class Bean implements DynamicMBean {
        private volatile Map<String, @Nullable Object> values;

        Bean(Map<String, @Nullable Object> values) {
            this.values = values;
        }

        @Override
        public @Nullable Object getAttribute(String name) throws AttributeNotFoundException {
            if (!values.containsKey(name)) {
                throw new AttributeNotFoundException(name);
            }
            return values.get(name);
        }

        @Override
        public AttributeList getAttributes(String[] names) {
            return new AttributeList(Stream.of(names)
                    .filter(values::containsKey)
                    .map(name -> new Attribute(name, values.get(name)))
                    .toList());
        }

        @Override
        public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
            throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
        }

        @Override
        public AttributeList setAttributes(AttributeList attributes) {
            return new AttributeList();
        }

        @Override
        public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
            throw new ReflectionException(new NoSuchMethodException(operation));
        }

        @Override
        public MBeanInfo getMBeanInfo() {
            MBeanAttributeInfo[] attributes = values.entrySet().stream()
                    .map(entry -> new MBeanAttributeInfo(
                            entry.getKey(),
                            (entry.getValue() instanceof String ? String.class : Double.class).getName(),
                            entry.getKey(),
                            true,
                            false,
                            false))
                    .toArray(MBeanAttributeInfo[]::new);
            return new MBeanInfo(Bean.class.getName(), "Freshet's metrics", attributes, null, null, null);
        }
    }
}

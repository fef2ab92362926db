/** Spring Boot's side: the {@code redisson.*} properties, the beans made from them, and start-up failures explained. */
@NullMarked
package io.github.delaytask.autoconfigure;

import org.jspecify.annotations.NullMarked;

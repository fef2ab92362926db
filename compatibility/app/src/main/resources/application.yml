spring:
  application:
    name: shop
server:
  address: 127.0.0.1
  port: 0
management:
  endpoints:
    web:
      exposure:
        include: health, metrics, delaytasks
  endpoint:
    health:
      show-components: always
redisson:
  delay:
    queues:
      order-timeout:
        payload-type: com.example.shop.Orders.Timeout
        import-from: oldTimeouts
        backoff:
          initial: 100ms

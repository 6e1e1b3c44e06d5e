# Variables that a library reads by itself. A file that `holds` one of the words stands for the reader.
- {holds: [NextAuth(], reads: [NEXTAUTH_SECRET, NEXTAUTH_URL, AUTH_SECRET, AUTH_URL, AUTH_TRUST_HOST]}
- {holds: [betterAuth(], reads: [BETTER_AUTH_SECRET, BETTER_AUTH_URL]}
- {holds: [clerkMiddleware(], reads: [CLERK_SECRET_KEY, NEXT_PUBLIC_CLERK_PUBLISHABLE_KEY]}
- {holds: ['@vercel/postgres'], reads: [POSTGRES_URL]}
- {holds: ['< Rails::Application'], reads: [SECRET_KEY_BASE, RAILS_MASTER_KEY, DATABASE_URL]}
- {holds: [Sidekiq.configure, 'Sidekiq::Web'], reads: [REDIS_URL]}
- {holds: [dj_database_url.config(, env.db(), env.db(default, 'sqlx::query!', 'sqlx::query_as!'], reads: [DATABASE_URL]}
- {holds: [env.cache(), django_cache_url.config(], reads: [CACHE_URL]}
- {holds: [Celery(], reads: [CELERY_BROKER_URL, CELERY_RESULT_BACKEND]}
- {holds: [boto3.client(, boto3.resource(, LoadDefaultConfig(, 'aws_config::'], reads: [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY]}
- {holds: [OpenAI(), '@ai-sdk/openai'], reads: [OPENAI_API_KEY]}
- {holds: [Anthropic(), '@ai-sdk/anthropic'], reads: [ANTHROPIC_API_KEY]}
- {holds: ['rocket::build(', 'rocket::ignite('], reads: [ROCKET_SECRET_KEY, ROCKET_DATABASES, ROCKET_ADDRESS, ROCKET_PORT]}
- holds: ['@SpringBootApplication']
  reads: [SPRING_DATASOURCE_URL, SPRING_DATASOURCE_USERNAME, SPRING_DATASOURCE_PASSWORD]

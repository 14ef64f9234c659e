- name: Choose the images
  include_tasks: images.yml

- name: Work out the labels
  include_tasks: labels.yml

- name: Set up the secrets
  include_tasks: secrets.yml

- name: Read the optional integrations
  include_tasks: integrations.yml

- name: Set up the database
  include_tasks: database.yml

- name: Import an old database
  include_tasks: import_database.yml
  when: migrate_from_secret | length > 0

- name: Set up the storage
  include_tasks: storage.yml

- name: Work out the settings
  include_tasks: settings.yml

- name: Work out the pods
  include_tasks: pods.yml

- name: Apply the workloads
  include_tasks: workloads.yml

- name: Migrate the schema
  include_tasks: schema.yml
  when: web_pod | length > 0

- name: Set up the network
  include_tasks: network.yml

- name: Remove what is not needed
  include_tasks: cleanup.yml

- name: Report the status
  include_tasks: status.yml
